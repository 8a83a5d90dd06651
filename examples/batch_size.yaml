# The second paper's experiment, a data set at a time, for three seeds: 9 runs.
#   worthasking sweep batch_size examples/batch_size.yaml
# A parameter that is itself a list takes a list of lists.
datasets: [[glass], [iris], [segment]]
seed: [1, 2, 3]
