//! Programs that read files and leave them as they are.

use super::Output::{Decoded, Rewritten, Same, Unrelated};
use super::Role::{List, Probe, Read, Text, Write};
use super::{FileTool, tool};

pub static READERS: &[FileTool] = &[
    tool("cat gcat tac bat batcat less more most pg view pv ccat", &[Read], "cat -n a => reads a")
        .valued("-l --language --style")
        .gives(Same),
    tool("head tail ghead gtail", &[Read], "head -n 5 a => reads a").valued("-n -c -s --lines --bytes").gives(Same),
    tool("sort gsort shuf", &[Read], "sort -k 2 -o b a => creates b")
        .valued("-k -t -S -T --key")
        .writes("-o --output")
        .gives(Same),
    tool("uniq", &[Read, Write], "uniq a b => creates b").valued("-f -s -w").gives(Same),
    tool("base64 base32 basenc gbase64", &[Read], "base64 -d a => reads a")
        .with("-d -D --decode")
        .writes("-o --output")
        .gives(Decoded),
    tool("base64 base32 basenc gbase64 uuencode", &[Read], "base64 -w 0 a => reads a")
        .valued("-w -b --wrap")
        .writes("-o --output")
        .gives(Rewritten),
    tool("xxd", &[Read, Write], "xxd -r -p a b => creates b").with("-r").valued("-c -g -l -s").gives(Decoded),
    tool("xxd", &[Read, Write], "xxd -l 64 a => reads a").valued("-c -g -l -s").gives(Rewritten),
    tool("zcat gzcat bzcat xzcat zstdcat lz4cat zless zmore uudecode rev rot13", &[Read], "zcat a => reads a")
        .gives(Decoded),
    tool("gunzip bunzip2 unxz unzstd", &[Read], "gunzip -c a => reads a").gives(Decoded),
    tool("gzip pigz bzip2 xz zstd lz4 brotli", &[Read], "gzip -dc a => reads a").with("-d --decompress").gives(Decoded),
    tool("gzip pigz bzip2 xz zstd lz4 brotli", &[Read], "gzip -c a => reads a").writes("-o").gives(Rewritten),
    tool("gpg gpg2 age rage", &[Read], "gpg -d a => reads a")
        .with("-d --decrypt")
        .valued("-i -r --passphrase")
        .writes("-o --output")
        .gives(Decoded),
    tool("gpg gpg2 age rage", &[Read], "gpg -c -o b a => creates b")
        .with("-c -e -p -r --symmetric --encrypt --enarmor --store --dearmor")
        .valued("-r --recipient --passphrase")
        .writes("-o --output")
        .gives(Rewritten),
    tool("openssl", &[Text], "openssl enc -d -base64 -in a => reads a").unclustered()
        .with("-d")
        .reads("-in")
        .writes("-out")
        .gives(Decoded),
    tool("openssl", &[Text], "openssl rsa -in a -text => reads a").unclustered()
        .subcommand("enc base64 rsa ec dsa pkey pkcs8 pkcs12 asn1parse aes-256-cbc")
        .without("-pubout -noout")
        .valued("-passin")
        .reads("-in")
        .writes("-out")
        .gives(Rewritten),
    tool("openssl", &[Text], "openssl genrsa -out b 2048 => creates b").unclustered().writes("-out -keyout")
        .gives(Unrelated),
    tool(
        "nl od hexdump hd hexyl strings fold fmt pr expand unexpand col colrm column paste comm join \
         ptx tsort pygmentize glow mdcat highlight xmllint json_pp json.tool gron csvlook csvcut \
         csvstat xsv qsv ul figlet banner",
        &[Read],
        "od -c a => reads a",
    )
    .gives(Rewritten),
    tool("iconv", &[Read], "iconv -f latin1 -t utf8 a => reads a").valued("-f -t").writes("-o").gives(Rewritten),
    tool("look", &[Text, Read], "look '' a => reads a").gives(Same),
    tool("envsubst", &[Text], "envsubst < a => reads a").gives(Rewritten),
    tool("pandoc", &[Read], "pandoc a -t html -o b => creates b").valued("-f -t -V -M").writes("-o --output")
        .gives(Rewritten),
    tool("cmp", &[Probe], "cmp -s a a => loads a").with("-s --quiet --silent").gives(Unrelated),
    tool("diff", &[Probe], "diff -q a a => loads a").with("-q --brief").gives(Unrelated),
    tool("sdiff diff3 delta difft icdiff vimdiff cmp", &[Read], "sdiff -W 2 a a => reads a")
        .valued("-U -C -I -x -L -W --label --exclude")
        .gives(Rewritten),
    tool("csplit", &[Read, Text], "csplit -f b a 2 => creates b").valued("-b -n").writes("-f --prefix")
        .gives(Unrelated),
    tool("split", &[Read, Write], "split -l 10 a b => reads a").valued("-l -b -n -a").gives(Unrelated),
    tool("wc sum cksum md5 md5sum shasum sha1sum sha256sum sha512sum b2sum b3sum", &[Probe], "wc -l a => loads a")
        .valued("-a")
        .gives(Unrelated),
    tool("tree exa eza lsd dir vdir du dust ncdu", &[List], "tree -L 2 dir => lists dir")
        .valued("-L -I -P -d --level --max-depth --exclude")
        .gives(Unrelated),
    tool(
        "stat file df ps uname id whoami nproc sleep man info whatis free uptime lsof tput clear sync",
        &[Text],
        "file a => runs file a",
    )
    .gives(Unrelated),
    tool("pbcopy xclip xsel wl-copy clip", &[Read], "xclip -i a => reads a").unclustered().valued("-selection -sel")
        .gives(Rewritten),
];
