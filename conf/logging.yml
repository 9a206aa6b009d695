# Kedro's default level prints about nine lines for each node.
version: 1
disable_existing_loggers: false
handlers:
  console:
    class: logging.StreamHandler
    stream: ext://sys.stderr
loggers:
  kedro:
    level: ERROR
root:
  handlers: [console]
