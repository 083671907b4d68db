//! Tells this crate which libtorch it is built for, and lets its tests find that with no environment variable.

fn main() {
    println!("cargo:rerun-if-env-changed=DEP_TCH_LIBTORCH_LIB");
    let directory = std::env::var("DEP_TCH_LIBTORCH_LIB").expect("torch-sys names its library directory");
    println!("cargo:rustc-env=MOKU_LIBTORCH={directory}");
    println!("cargo:rustc-link-arg=-Wl,-rpath,{directory}");
}
