"""Files that hold named tables and arrays: R, MATLAB, HDF5, safetensors and .npz."""
