use motionsync_tests::scenario::Scenario;
use sync_core::{Config, Preset};
use sync_lab::Link;

#[test]
fn each_preset_buys_smoothness_with_lag() {
    for link in [Link::WIFI, Link::MOBILE, Link::TCP] {
        let scores = [Preset::Responsive, Preset::Balanced, Preset::Smooth].map(|preset| {
            Scenario {
                link,
                config: Config::builder().preset(preset).build().unwrap(),
                ..Scenario::default()
            }
            .score()
        });
        let trades = scores
            .array_windows()
            .all(|[less, more]| less.lag_ms + 15.0 < more.lag_ms && less.judder_pct > more.judder_pct);
        assert!(trades && scores.iter().all(|score| score.jumps == 0), "{scores:?}");
    }
}
