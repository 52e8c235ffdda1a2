telemetry: off
extends: [recommended-strict]
rules:
  # The schemas of the tools that only MCP has belong to no route.
  no-unused-components: off
