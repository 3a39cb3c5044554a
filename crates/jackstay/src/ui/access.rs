//! Who may talk to the viewer.

use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use axum::http::HeaderMap;
use axum::http::header::ORIGIN;
use subtle::ConstantTimeEq;

use crate::loopback;

/// Time enough for a browser to start.
const TICKET_LIFETIME: Duration = Duration::from_secs(60);

/// They live in memory, for one launch.
pub(super) struct Keys {
    token: String,
    ticket: String,
    /// None before the ticket is issued, and once it is used.
    issued: Mutex<Option<Instant>>,
}

fn secret() -> Result<String, getrandom::Error> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).map(|()| hex::encode(bytes))
}

impl Keys {
    pub fn new() -> Result<Self, getrandom::Error> {
        Ok(Self { token: secret()?, ticket: secret()?, issued: Mutex::default() })
    }

    pub fn token(&self) -> &str {
        &self.token
    }

    pub fn is_token(&self, given: &str) -> bool {
        self.token.as_bytes().ct_eq(given.as_bytes()).into()
    }

    pub fn issue_ticket(&self) -> &str {
        *self.issued.lock().unwrap_or_else(PoisonError::into_inner) = Some(Instant::now());
        &self.ticket
    }

    /// The token, for the first who brings the ticket in time.
    pub fn redeem(&self, given: &str) -> Option<&str> {
        let mut issued = self.issued.lock().unwrap_or_else(PoisonError::into_inner);
        let issued = issued.take_if(|_| self.ticket.as_bytes().ct_eq(given.as_bytes()).into())?;
        (issued.elapsed() < TICKET_LIFETIME).then_some(&self.token)
    }
}

/// The host's name defeats DNS rebinding, and the origin another site's page.
pub(super) fn is_from_our_page(headers: &HeaderMap) -> bool {
    let Some(host) = loopback::host(headers) else { return false };
    headers.get_all(ORIGIN).iter().all(|it| *it == format!("http://{host}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ticket_works_once_and_only_while_it_is_fresh() {
        let keys = Keys::new().unwrap();
        assert_eq!(keys.redeem(&keys.ticket), None);
        let ticket = keys.issue_ticket();
        assert!(!keys.is_token(ticket));
        assert_eq!([keys.redeem(""), keys.redeem(ticket)], [None, Some(keys.token())]);
        assert_eq!(keys.redeem(ticket), None);
        *keys.issued.lock().unwrap() = Instant::now().checked_sub(TICKET_LIFETIME);
        assert_eq!(keys.redeem(ticket), None);
    }
}
