image: ""
script: exec httpd -f -p 8080
password: unset-on-purpose
job: false
hookScript: ""
defaults:
  adminPassword: CANARY-default
  existingSecretKey: password
  credentials: {db: CANARY-parent}
  pinToken: 73737373
  env: [{name: API_TOKEN, value: CANARY-pair}]
