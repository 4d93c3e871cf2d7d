//! The demo, run as a user would. `tests/run` runs the ignored tests under Xvfb.

mod driver;
mod lab;
mod viewer;

#[test]
#[cfg(target_os = "linux")]
fn with_no_display_it_names_the_command_that_needs_none() {
    let output = driver::command(&[]).env_remove("DISPLAY").output().unwrap();
    let said = String::from_utf8(output.stderr).unwrap();
    assert!(
        output.status.code() == Some(1) && said.contains("no display") && said.contains("simulate"),
        "{said}"
    );
}
