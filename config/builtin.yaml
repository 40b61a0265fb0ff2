# The built-in simulator, with the default limits and topic names.
simulator: builtin
