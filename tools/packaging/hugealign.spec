# make-packages has built and stripped the files, and appends their list.
%global debug_package %{nil}
%global __os_install_post %{nil}
%global _build_id_links none
%global __provides_exclude ^libhugealign-

Name: hugealign
Version: @VERSION@
Release: 1
Summary: Put large programs on huge pages
License: MIT AND 0BSD
Packager: @PACKAGER@

%description
These tools put the code, heap and shared memory of a program on huge pages:
when it is linked, when it is started, or while it runs. They also
show what is huge in a running process, and measure whether it pays.

%install
cp -a '@ROOT@/.' '%{buildroot}'

%preun
# Enabled services and the timer would go on starting programs that are gone.
[ "$1" = 0 ] || exit 0
hugealign-service disable --all || true
if [ -d /run/systemd/system ]; then
  systemctl disable --now --quiet hugealign-status.timer || true
  systemctl stop hugealign-status.service || true
  systemctl reset-failed --quiet hugealign-status.service 2>/dev/null || true
fi

%files
