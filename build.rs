//! Links `moku` so that it finds libtorch with no environment variable, and the player so that it is small.

fn main() {
    println!("cargo:rerun-if-changed=build.rs");
    if std::env::var("CARGO_CFG_TARGET_OS").is_ok_and(|system| system == "linux") {
        // The symbols' names would take a quarter of a megabyte of a tournament's zip.
        println!("cargo:rustc-link-arg-bin=pbrain-moku=-Wl,--strip-all");
    }
    if let Ok(directory) = std::env::var("DEP_TCH_LIBTORCH_LIB") {
        println!("cargo:rustc-env=MOKU_LIBTORCH={directory}");
        // An installed package has its libtorch beside the program.
        println!("cargo:rustc-link-arg-bin=moku=-Wl,-rpath,$ORIGIN/libtorch/lib:{directory}");
        // A function that another release lacks must not stop the loader before `moku` can name the mismatch.
        println!("cargo:rustc-link-arg-bin=moku=-Wl,-z,lazy");
        // No symbol of libtorch.so is used, but it is what loads the CUDA library.
        println!("cargo:rustc-link-arg-bin=moku=-Wl,--no-as-needed,-ltorch,--as-needed");
    }
}
