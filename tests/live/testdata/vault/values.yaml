image: ""
script: sleep 3600
password: unset-on-purpose
job: false
hookScript: ""
defaults:
  adminPassword: CANARY-default
  existingSecretKey: password
  credentials: {db: CANARY-parent}
  pinToken: 73737373
  env: [{name: API_TOKEN, value: CANARY-pair}]
