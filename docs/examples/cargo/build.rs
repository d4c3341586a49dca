use std::{env, process::Command};

fn run(program: &str, arguments: &[&str]) -> String {
    let output = Command::new(program).args(arguments).output().expect(program);
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn main() {
    // The linker is named here because rustc's default differs between its versions.
    println!("cargo:rerun-if-env-changed=LINKER");
    let linker = format!("-fuse-ld={}", env::var("LINKER").unwrap_or("bfd".into()));
    println!("cargo:rustc-link-arg-bins={linker}");
    for argument in run("hugealign-flags", &["--options=file", "--", "cc", &linker]).split_whitespace() {
        println!("cargo:rustc-link-arg-bins={argument}");
    }

    // Only to give this example its megabytes of code.
    let object = format!("{}/server.o", env::var("OUT_DIR").unwrap());
    run("cc", &["-c", "-fPIC", "-Dmain=serve", "server.c", "-o", &object]);
    println!("cargo:rustc-link-arg-bins={object}");
}
