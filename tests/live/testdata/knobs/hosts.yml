---
hosts: [{name: a}, {name: b}]
