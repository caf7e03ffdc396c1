#!/busybox sh
# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=dash
#
# Process 1 of the guest. It sees the host's files at their own paths, read-only but for one
# scratch folder, and runs each script whose name arrives on the second serial port.
set -e
/busybox mkdir /bin /host /guest
/busybox --install -s /bin
PATH=/bin

mount -t 9p -o trans=virtio,msize=512000,cache=loose,ro host /host
mount -o bind /host /guest
mount -t proc proc /guest/proc
mount -t sysfs sysfs /guest/sys
mount -t debugfs debugfs /guest/sys/kernel/debug
mount -t tracefs tracefs /guest/sys/kernel/tracing
mount -t bpf bpf /guest/sys/fs/bpf
mount -t devtmpfs devtmpfs /guest/dev
ln -s /proc/self/fd /guest/dev/fd
mkdir /guest/dev/shm
for folder in /dev/shm /run /tmp; do
	mount -t tmpfs tmpfs "/guest$folder"
done

# These may lie under /tmp, which is now covered.
while read -r folder; do
	mkdir -p "/guest$folder"
	mount -o bind "/host$folder" "/guest$folder"
done </folders
scratch=/guest$(cat /scratch)
mkdir -p "$scratch"
# Uncached, because 9p loses cached writes to a file that something else looks at meanwhile.
mount -t 9p -o trans=virtio,msize=512000 writable "$scratch"

# perf raises its workload's fatal signal again, and would overwrite a plain "core".
echo '/tmp/core.%e.%p' >/guest/proc/sys/kernel/core_pattern

exec 3<>/guest/dev/ttyS1
stty raw -echo <&3
echo 0 >&3
while read -r script <&3; do
	status=0
	chroot /guest /bin/bash -e "$script" </guest/dev/null 3>&- || status=$?
	echo $status >&3
done
