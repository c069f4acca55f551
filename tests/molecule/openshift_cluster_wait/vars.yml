---
# The stand-in starts the cluster at rest on 4.18.1, with the operators dns and insights and the pools master and worker.
old: {state: Completed, version: 4.18.1, image: "release:4.18.1"}
new: {version: 4.18.2, image: "release:4.18.2"}
available: {type: Available, status: "True"}
at_rest: ["{{ available }}", {type: Progressing, status: "False"}]
