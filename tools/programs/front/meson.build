program_sources += {'hugealign': files('main.c')}

# bash loads a completion by the name of its command.
bash_completions = get_option('datadir') / 'bash-completion/completions'
install_data('completion.bash', rename: 'hugealign', install_dir: bash_completions)
foreach name : ['bench', 'check', 'collapse', 'doctor', 'flags', 'order', 'patch', 'run', 'service', 'status']
  install_symlink('hugealign-' + name, pointing_to: 'hugealign', install_dir: bash_completions)
endforeach
install_data('completion.zsh', rename: '_hugealign', install_dir: get_option('datadir') / 'zsh/site-functions')
