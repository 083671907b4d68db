//! `moku tune`.

use crate::support::Scratch;

const TUNE: &str = "tune builtin@24 --game gomoku-freestyle --seed 1";

#[test]
fn a_setting_that_is_far_off_moves_the_right_way_and_the_course_can_be_continued() {
    let scratch = Scratch::new();
    let command = format!("{TUNE} --settings temperature --set temperature=5 --out course.json");
    let report = scratch.json(&format!("{command} --games 300"));
    let tuned = &report["settings"][0];
    assert!(
        report["games"] == 304 && tuned["before"] == 5.0 && tuned["after"].as_f64().unwrap() < 4.0,
        "{report}"
    );
    assert_eq!(scratch.json(&format!("{command} --games 300")), report);
    assert_eq!(scratch.json(&format!("{command} --games 320"))["games"], 320);
    scratch.refuses(&format!("{TUNE} --games 2 --out course.json"), "another tuning");
}

#[test]
fn bad_input_is_refused() {
    let scratch = Scratch::new();
    scratch.refuses(&format!("{TUNE} --settings exploraton"), "exploration");
    scratch.refuses(&format!("{TUNE} --settings caution --set caution=0"), "above 0");
    scratch.refuses("tune random --game gomoku", "no search");
}
