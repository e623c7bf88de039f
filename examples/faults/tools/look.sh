#!/usr/bin/env bash
# look.sh TOOL STACK [FLAG...] builds one stack of stacks.c, and prints the functions that a tool
# finds on it, innermost first and as far as main. "?" is an address in no function of the program.
set -eu
folder=$(mktemp -d)
trap 'kill -KILL "${pid:-}" 2>/dev/null; rm -r "$folder"' EXIT
cc -g -no-pie "-DSTACK=$2" "${@:3}" "$(dirname "$0")/stacks.c" -o "$folder/stacks"
cd "$folder"
exec 3< <(exec ./stacks)
pid=$!
cat <&3

backtrace=(-ex 'set print frame-info location-and-address' -ex backtrace)
case $1 in *-core) gdb -batch -nx -p "$pid" -ex 'gcore core' >/dev/null 2>&1 ;; esac
case $1 in
eu-stack) eu-stack -p "$pid" ;;
eu-stack-core) eu-stack -e stacks --core core ;;
gdb) gdb -batch -nx -p "$pid" "${backtrace[@]}" ;;
gdb-core) gdb -batch -nx -ex 'pipe core-file core | cat >/dev/null' "${backtrace[@]}" stacks ;;
lldb) lldb -b -p "$pid" -o "settings set frame-format '#0 \${frame.pc}\\n'" -o bt | tr -d '*' ;;
libunwind-ptrace) libunwind-ptrace "$pid" ;;
perf-*)
    mode=${1#perf-}
    perf record -q -N -B --no-bpf-event -e cpu-clock:u -F 100 -o data -p "$pid" \
        --call-graph "${mode/dwarf/dwarf,65528}" -- sleep 0.3
    # The last sample. perf gives offsets in the file, which is loaded at 0x400000.
    perf script -i data --no-inline -F ip,dso | awk -v RS= '{ last = $0 } END { print last }' |
        sed -E 's/^\s*(.{4}) .*stacks\)/#0 0x40\1/; t; s/.*/#0 0x1/'
    ;;
esac 2>/dev/null | sed -nE 's/^ *#[0-9]+ +(0x[0-9a-f]+|<signal).*/\1/p' |
    addr2line -f -e stacks | sed -n 's/??/?/; 1~2p; /^main$/q' | uniq -c |
    awk '{ printf "%s%s%s", (NR > 1 ? " " : ""), $2, ($1 > 1 ? "*" $1 : "") } END { print "" }'
