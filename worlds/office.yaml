# The demo's office, 13 m by 9 m, drawn by scripts/draw_office.py. The origin is in the hall.
image: office.png
resolution: 0.05
origin: [-2.5, -5.0, 0.0]
negate: 0
occupied_thresh: 0.65
free_thresh: 0.196
