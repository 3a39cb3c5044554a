version: 1
persisted:
  - type: Order
    format: json
