extern "C" {
    fn serve() -> i32;
}

fn main() {
    std::process::exit(unsafe { serve() })
}
