version: 1
rule: must call shell where command ~ "settings" before shell where command ~ "deploy"
why: It went wrong once
mode: block
status: active
created: 2027-01-02
preventive: true
