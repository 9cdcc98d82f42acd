print("no kernels")
