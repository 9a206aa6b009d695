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
  # It would repeat each error before taxasift explains it.
  kedro.pipeline.node:
    level: CRITICAL
root:
  handlers: [console]
