// SPDX-License-Identifier: 0BSD
use std::{env, path::Path, process::Command};

fn main() {
    // The linker is named here because rustc's default differs between its versions.
    println!("cargo:rerun-if-env-changed=LINKER");
    let linker = format!("-fuse-ld={}", env::var("LINKER").unwrap_or("bfd".into()));
    println!("cargo:rustc-link-arg-bins={linker}");

    println!("cargo:rerun-if-changed=hot.txt");
    let list = Path::new(&env::var("CARGO_MANIFEST_DIR").unwrap()).join("hot.txt");
    let out = env::var("OUT_DIR").unwrap();
    let flags = Command::new("hugealign-flags")
        .current_dir(&out) // it writes the linker's form of the list there
        .args(["--options=file,hot", "--order"])
        .arg(list)
        .args(["--", "cc", &linker])
        .output()
        .expect("hugealign-flags");
    assert!(flags.status.success(), "{}", String::from_utf8_lossy(&flags.stderr));

    for word in String::from_utf8(flags.stdout).unwrap().split_whitespace() {
        // That file has a relative path if the folder's has a blank, and rustc links elsewhere.
        let word = word.replace("./hot.txt", &format!("{out}/hot.txt"));
        println!("cargo:rustc-link-arg-bins={word}");
    }
}
