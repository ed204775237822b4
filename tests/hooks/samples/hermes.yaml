# Hermes
model:
  default: "mock"   # for now
plugins:
  enabled:
  - log  # mine

# 화면
display: {streaming: true}
