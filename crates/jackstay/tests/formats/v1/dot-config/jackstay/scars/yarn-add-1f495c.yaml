version: 1
rule: never run yarn add
why: It went wrong once
mode: block
status: active
created: 2027-01-02
preventive: true
