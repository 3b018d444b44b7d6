# Every form that the line-by-line reader knows.
a: 1.5  # one
b:
  c: [x, "y z", 3]
  d: {e: none, f: [g]}
h:
- 'i'
- j k
l: >-
  two
  lines
