"""The public functions, one module per command. Import them from `hardcheck`."""
