version: 1
rule: never delete "fixtures/**"
why: It went wrong once
mode: block
status: proposed
created: 2027-01-02
preventive: true
