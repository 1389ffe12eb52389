#!/bin/sh
# Prints the C definition of the table of templates. Usage: embed.sh TEMPLATE...
set -eu

echo '#include "text/template.h"'
echo 'const template_file template_files[] = {'
for file in "$@"; do
    echo "    {\"$(basename "$file" .in)\","
    sed -e 's/[\\"?]/\\&/g' -e 's/.*/     "&\\n"/' "$file"
    echo '    },'
done
echo '    {NULL, NULL}};'
