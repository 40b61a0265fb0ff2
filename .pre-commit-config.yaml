# The hooks run in the project's own environment, so they use the versions that CI does.
repos:
  - repo: local
    hooks:
      - id: ruff-check
        name: ruff check
        entry: ./run ruff check --fix
        language: system
        types: [python]
        require_serial: true
      - id: ruff-format
        name: ruff format
        entry: ./run ruff format
        language: system
        types: [python]
        require_serial: true
      - id: layers
        name: import layers
        entry: ./run lint-imports
        language: system
        files: ^kernel_sarsa_nav/
        pass_filenames: false
