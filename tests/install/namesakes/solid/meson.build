generated += custom_target(input: 'types.idl', kwargs: generate)
# The generated header includes this from its own folder.
configure_file(input: 'types.h', output: 'types.h', copy: true)
