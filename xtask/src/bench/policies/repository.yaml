# A web service's policy: 45 rules.
version: 1

zeroAccessPaths:
  - customers/**
  - exports/**/*.csv
  - pattern: **/*.dump
    reason: Dumps hold customers' data.
  - ops/incidents/**

protectedCredentialPaths:
  - config/master.key
  - deploy/**/secrets.y?ml
  - "**/*.tfstate"
  - "**/service-account*.json"

readOnlyPaths:
  - package-lock.json
  - vendor/**
  - pattern: src/generated/**
    reason: Run the generator instead.
  - db/schema.sql
  - "**/*.min.js"
  - CODEOWNERS

noDeletePaths:
  - db/migrations/**
  - .github/**
  - README.md
  - CHANGELOG.md
  - Dockerfile
  - docs/decisions/*.md

denyPaths:
  - pattern: .github/workflows/release.yml
    actions: [write, edit, delete]
  - pattern: deploy/production/**
    actions: [write, edit, delete, move, rename]
    reason: Production changes go through review.
  - pattern: test/**/__snapshots__/**
    actions: [edit]
  - legal/**

allowPaths:
  - pattern: ../design-system/**
    actions: [read, list]
  - coverage/**
  - tmp/**

denyCommands:
  - pattern: yarn *
    reason: This project uses npm.
  - pnpm *
  - npm publish *
  - npm run deploy *
  - git push * main
  - psql *production*

dangerousCommands:
  - npm update *
  - npm audit fix *
  - npm run db:reset *
  - npx prisma migrate *
  - docker compose down *
  - vitest * --update *

allowCommands:
  - npm test *
  - npm run lint *
  - npm run build *
  - npx tsc *
  - docker compose up *
  - node scripts/*
