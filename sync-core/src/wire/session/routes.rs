//! Decides which relay of a cluster to dial next.

use std::collections::VecDeque;

use crate::wire::relay_address::RelayAddress;

/// One redirect is usual, and two happen while a room moves. After this many the client waits before the
/// next, so that relays that disagree cannot send it round in a tight loop.
const MAX_QUICK_REDIRECTS: u32 = 3;

/// `None` stands for the address that the game gave.
type Route = Option<RelayAddress>;

#[derive(Debug, Default)]
pub(super) struct Routes {
    current: Route,
    /// Where the present relay has said that the room is.
    redirect: Option<RelayAddress>,
    redirects_in_a_row: u32,
    /// The relays to ask after a failure, in turn. Any of them knows where the room is.
    fallbacks: VecDeque<Route>,
}

impl Routes {
    pub fn current(&self) -> Option<&RelayAddress> {
        self.current.as_ref()
    }

    pub fn has_fallbacks(&self) -> bool {
        !self.fallbacks.is_empty()
    }

    pub fn set_redirect(&mut self, relay: RelayAddress) {
        self.redirect = Some(relay);
    }

    /// The others come first. If the present relay has died, dialling it again would cost a whole timeout.
    pub fn set_other_relays(&mut self, others: Vec<RelayAddress>) {
        self.fallbacks = others.into_iter().chain(self.current.clone()).map(Some).collect();
        if self.has_fallbacks() {
            self.fallbacks.push_back(None);
        }
    }

    pub fn connected(&mut self) {
        self.redirects_in_a_row = 0;
    }

    /// Chooses the next relay, once a connection has ended. Returns whether that follows a redirect, and
    /// so may be dialled at once.
    pub fn advance(&mut self) -> bool {
        if let Some(relay) = self.redirect.take().filter(|_| self.redirects_in_a_row < MAX_QUICK_REDIRECTS) {
            self.redirects_in_a_row += 1;
            self.current = Some(relay);
            return true;
        }
        self.redirects_in_a_row = 0;
        let next = self.fallbacks.iter().position(|route| *route != self.current);
        self.current = next.and_then(|index| self.fallbacks[index].clone());
        self.fallbacks.rotate_left(next.map_or(0, |index| index + 1));
        false
    }
}
