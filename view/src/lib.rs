//! Board drawing for the browser.
