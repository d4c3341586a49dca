subdir('autoconf')
subdir('cmake')
subdir('dropin')
subdir('pkgconfig')
