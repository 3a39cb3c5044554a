version: 1
zeroAccessPaths:
  - customers/**
allowCommands:
  - npm publish
