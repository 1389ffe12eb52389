/* What shapes.idl reads. */
int order;
