tools:
  list_todos:
    signature: list_todos
    docstring: Lists the TODO comments in the repository.
