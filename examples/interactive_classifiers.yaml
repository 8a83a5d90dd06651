# The first paper's Tables 4 and 5, for three seeds and three prices of a mistake: 9 runs.
#   worthasking sweep interactive_classifiers examples/interactive_classifiers.yaml
seed: [1, 2, 3]
beta: [0.25, 0.5, 1]
