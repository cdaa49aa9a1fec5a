# A plugin that logs each request, and answers it with the script named after its method.
answer() { printf '{"jsonrpc":"2.0","id":%s,"result":%s}\r\n' "$id" "$1"; }
refuse() { printf '{"jsonrpc":"2.0","id":%s,"error":%s}\n' "$id" "$1"; }

echo $$ >>starts
while read -r line; do
    printf '%s\n' "$line" >>requests
    id=${line#*'"id":'}
    id=${id%%,*}
    method=${line#*'"method":"'}
    . "./${method%%'"'*}"
done
