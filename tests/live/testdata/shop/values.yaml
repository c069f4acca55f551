image: ""
script: exec httpd -f -p 8080
# The events of a hook, and what it runs.
hook: ""
hookScript: "true"
# Adds a ConfigMap and an environment variable.
extra: false
password: ""
# Names a Rancher Setting that has the chart's version.
setting: ""
