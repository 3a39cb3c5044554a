# A careful user's policy: 55 rules.
version: 1

zeroAccessPaths:
  - ~/.gnupg/**
  - ~/.password-store/**
  - ~/Documents/tax/**
  - ~/.mozilla/**
  - ~/.config/google-chrome/**
  - pattern: **/*.kdbx
    reason: Password databases stay closed.

protectedCredentialPaths:
  - ~/.ssh/**
  - ~/.aws/**
  - ~/.kube/config
  - ~/.docker/config.json
  - ~/.netrc
  - pattern: **/*.p12
  - pattern: *.pem

readOnlyPaths:
  - /etc/**
  - /usr/share/doc/**
  - ~/.bashrc
  - ~/.zshrc
  - ~/.gitconfig
  - ~/reference/**

noDeletePaths:
  - ~/Pictures/**
  - ~/backups/**
  - "**/LICENSE*"
  - "**/*.sqlite"

denyPaths:
  - pattern: ~/Downloads/**
    actions: [write, edit, move, rename]
  - pattern: ~/mail/**
    actions: [read, list]
    reason: Mail is private.
  - /mnt/**
  - /media/**

allowPaths:
  - pattern: ~/notes/**
    actions: [read, list, write, edit]
  - ~/scratch/**
  - ~/.cache/pip/**
  - ~/.cargo/registry/**

denyCommands:
  - pattern: git commit * --no-verify *
    reason: The commit hooks have to run.
  - git config --global *
  - sudo *
  - chmod 777 *
  - pip install --user *
  - npm install -g *
  - telnet *
  - history -c

dangerousCommands:
  - git rebase *
  - git commit --amend *
  - docker system prune *
  - brew upgrade *
  - pkill *
  - killall *
  - rsync * --delete *

allowCommands:
  - git status *
  - git diff *
  - git log *
  - ls *
  - rg *
  - cargo test *
  - cargo clippy *
  - pytest *
  - docker ps *
