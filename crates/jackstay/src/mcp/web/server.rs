//! The real server: its address, and how it is reached.

use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, ToSocketAddrs};
use std::process::Command;

use axum::body::Body;
use axum::http::Uri;
use axum::http::uri::Scheme;
use hyper_rustls::{HttpsConnector, HttpsConnectorBuilder};
use hyper_util::client::legacy::Client;
use hyper_util::client::legacy::connect::HttpConnector;
use hyper_util::client::legacy::connect::dns::Name;
use hyper_util::client::legacy::connect::proxy::Tunnel;
use hyper_util::client::proxy::matcher::Matcher;
use hyper_util::rt::{TokioExecutor, TokioIo};
use rustls::crypto::ring;
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use rustls::{ClientConfig, RootCertStore};
use tokio::net::TcpStream;
use tower::util::BoxCloneSyncService;
use tower::{BoxError, ServiceExt};

use crate::error::Error;
use crate::loopback;

/// Read as a file, since to link the system's own verifier would slow the start of every hook.
const MACOS_CERTIFICATES: &str = "/etc/ssl/cert.pem";

type Route = BoxCloneSyncService<Uri, TokioIo<TcpStream>, BoxError>;

pub type WebClient = Client<HttpsConnector<Route>, Body>;

pub struct ServerUrl(Uri);

impl ServerUrl {
    /// The error does not repeat `text`, which may hold a secret.
    pub fn parse(text: &str) -> Result<Self, Error> {
        let is_web = |uri: &Uri| {
            matches!(uri.scheme_str(), Some("http" | "https"))
                && uri.host().is_some_and(|it| !it.is_empty())
        };
        let Some(uri) = text.trim().parse().ok().filter(is_web) else {
            let fix = "give it whole, such as https://example.com/mcp";
            return Err(Error::bad_input("--url is no http:// or https:// address", fix));
        };
        let authority = uri.authority().map_or("", |it| it.as_str());
        if authority.contains('@') {
            let fix = "leave them out, and have the client send an Authorization header";
            return Err(Error::bad_input("--url holds a name or a password", fix));
        } else if uri.port().is_none() && Some(authority) != uri.host() {
            return Err(Error::bad_input("the port in --url is no port", "use 1 to 65535"));
        }
        Ok(Self(uri))
    }

    /// The scheme, host and port.
    pub fn origin(&self) -> String {
        let authority = self.0.authority().map_or("", |it| it.as_str());
        format!("{}://{authority}", self.0.scheme_str().unwrap_or_default())
    }

    pub fn target(&self) -> &str {
        target_of(&self.0)
    }

    pub fn is_on_loopback_at(&self, port: Option<u16>) -> bool {
        port.is_some() && self.0.port_u16() == port && self.0.host().is_some_and(loopback::is_name)
    }

    /// Whether `link` is an absolute address on this server.
    pub(super) fn has(&self, link: &Uri) -> bool {
        let place = |uri: &Uri| {
            let usual = if uri.scheme() == Some(&Scheme::HTTPS) { 443 } else { 80 };
            let host = uri.host().map(str::to_ascii_lowercase);
            (uri.scheme().cloned(), host, uri.port_u16().unwrap_or(usual))
        };
        place(link) == place(&self.0)
    }

    pub fn client(&self) -> Result<WebClient, Error> {
        let mut trusted = RootCertStore::empty();
        if self.0.scheme() == Some(&Scheme::HTTPS) {
            let file = openssl_probe::probe().cert_file.unwrap_or(MACOS_CERTIFICATES.into());
            let certificates = CertificateDer::pem_file_iter(&file).into_iter().flatten();
            if trusted.add_parsable_certificates(certificates.flatten()).0 == 0 {
                return Err(Error::bad_input(
                    format!("there is no certificate to trust in {}", file.display()),
                    "install ca-certificates, or name a PEM file in SSL_CERT_FILE",
                ));
            }
        }
        #[allow(deprecated, reason = "the other provider is a large C library for all to build")]
        let tls = ClientConfig::builder_with_provider(ring::default_provider().into());
        let tls = tls.with_safe_default_protocol_versions().map_err(Error::internal)?;
        let tls = tls.with_root_certificates(trusted).with_no_client_auth();
        let connector = HttpsConnectorBuilder::new().with_tls_config(tls).https_or_http();
        let connector = connector.enable_http1().wrap_connector(self.route());
        Ok(Client::builder(TokioExecutor::new()).build(connector))
    }

    /// Through the proxy that the environment names, if the server is a remote one with TLS.
    fn route(&self) -> Route {
        let mut direct = HttpConnector::new_with_resolver(tower::service_fn(|name: Name| async {
            let found = tokio::task::spawn_blocking(move || addresses_of(name.as_str())).await??;
            let sockets = Vec::from_iter(found.into_iter().map(|it| SocketAddr::new(it, 0)));
            io::Result::Ok(sockets.into_iter())
        }));
        direct.enforce_http(false);
        direct.set_nodelay(true);
        let is_remote = self.0.scheme() == Some(&Scheme::HTTPS)
            && !self.0.host().is_some_and(loopback::is_name);
        let Some(proxy) = Matcher::from_env().intercept(&self.0).filter(|_| is_remote) else {
            return Route::new(direct.map_err(BoxError::from));
        };
        let mut tunnel = Tunnel::new(proxy.uri().clone(), direct);
        if let Some(credentials) = proxy.basic_auth() {
            tunnel = tunnel.with_auth(credentials.clone());
        }
        Route::new(tunnel.map_err(BoxError::from))
    }
}

/// The path and the query.
pub(super) fn target_of(uri: &Uri) -> &str {
    uri.path_and_query().map_or("/", |it| it.as_str())
}

fn addresses_of(name: &str) -> io::Result<Vec<IpAddr>> {
    if loopback::is_name(name) {
        return Ok(vec![Ipv4Addr::LOCALHOST.into(), Ipv6Addr::LOCALHOST.into()]);
    } else if !cfg!(target_os = "linux") {
        return Ok((name, 0).to_socket_addrs()?.map(|it| it.ip()).collect());
    }
    // A static binary can crash when glibc loads another version's name service modules into it.
    let listed = Command::new("getent").args(["ahosts", "--", name]).output();
    let listed = listed.map_err(|it| io::Error::other(format!("`getent` does not start: {it}")))?;
    let text = String::from_utf8_lossy(&listed.stdout);
    let mut found = Vec::from_iter(text.split_whitespace().flat_map(str::parse::<IpAddr>));
    found.dedup();
    if found.is_empty() {
        return Err(io::Error::other(format!("no host is named {name}")));
    }
    Ok(found)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_link_is_on_the_server_however_its_origin_is_spelled() {
        let server = ServerUrl::parse(" HTTPS://Mcp.example/a?b=c#d\r\n").ok().unwrap();
        assert_eq!((server.origin().as_str(), server.target()), ("https://Mcp.example", "/a?b=c"));
        for (link, is_on_it) in [
            ("https://mcp.example:443/other", true),
            ("https://mcp.example.net/a", false),
            ("https://mcp.example:444/a", false),
            ("http://mcp.example/a", false),
            ("/a", false),
        ] {
            assert_eq!(server.has(&link.parse().unwrap()), is_on_it, "{link}");
        }
    }

    #[test]
    fn the_system_is_asked_for_a_name() {
        assert_eq!(addresses_of("127.0.0.2").unwrap(), [IpAddr::from([127, 0, 0, 2])]);
    }
}
