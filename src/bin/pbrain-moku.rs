//! The tournament player. It takes no arguments, and ignores those that some managers pass.

fn main() {
    moku_player::run();
}
