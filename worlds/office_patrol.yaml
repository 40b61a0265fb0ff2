# One round of office.yaml.
frame_id: map
laps: 1
waypoints:
  - {name: kitchen, x: 7.0, y: -3.0, yaw: 0.0, wait: 2}
  - {name: lab, x: 8.0, y: 2.8, wait: 2}
  - {name: meeting room, x: 2.0, y: 2.8, wait: 2}
  - {name: reception, x: 0.0, y: 0.0, yaw: 0.0}
