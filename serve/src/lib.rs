//! The local web page for play, analysis and watching a run.
