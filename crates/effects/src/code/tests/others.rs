use super::{Language, check};

pub const PERL: &[(&str, &str)] = &[
    ("use strict; my $d = 'a'; system(\"rm -r $d/${d}\") == 0 or die;", "shell rm -r a/a; print ?"),
    ("my @f = qw(a b); foreach my $f (@f) { unlink $f unless $f eq 'a' }", "delete b"),
    ("unlink grep { /\\.log$/ } glob('*')", "delete b.log"),
    ("f('a', 'b'); sub f { my ($x, $y) = @_; rename $x, $y }", "move a b"),
    ("my %h = (d => 'a'); my $r = { d => ['b'] }; unlink $h{d}, $r->{d}[0]", "delete a; delete b"),
    ("open(my $f, '>>', 'n') or die $!; print $f <<EOF;\nunlink\nEOF\nclose $f;", "edit n unlink"),
    ("chomp; unlink if -f", "delete ?"),
    ("s/unlink/system('a')/g; tr/a/b/; print 'rmtree(a)' # unlink", "print rmtree(a)"),
    ("s/a/`id`/e", "shell id"),
    ("sub f { unlink 'a' }\n=pod\nunlink 'b';\n=cut\n__END__\nunlink 'c';", ""),
    ("1 2 3; unlink 'a'", "delete a"),
    ("\n1 2 unlink 'a'", "Code: Perl code that we cannot follow uses `unlink` on line 2"),
];

pub const RUBY: &[(&str, &str)] = &[
    (
        "require 'fileutils'\nd = 'a'\nFileUtils.rm_rf \"#{d}/#{\"b\"}\", verbose: true",
        "delete -r a/b",
    ),
    (
        "Dir.glob('*').each do |p|\n next unless p.end_with?('.log')\n File.delete p\nend",
        "delete b.log",
    ),
    (
        "class A\n def initialize(p)\n  @p = p\n end\n def go\n  File.delete(@p)\n end\nend\nA.new('a').go",
        "delete a",
    ),
    ("def f(p, to: 'b')\n yield p, to\nend\nf('a') { |x, y| File.rename x, y }", "move a b"),
    ("a, b = %w[x y]\nif a == 'y' then File.delete a elsif b then File.delete b end", "delete y"),
    ("begin\n x\nrescue Error => e\n `ls`\nensure\n puts 1\nend", "shell ls; print 1"),
    ("File.write('n', <<~EOF)\n  a\nEOF\nputs 1", "write n   a; print 1"),
    ("a = [1]; a.delete(1); h.delete(:a); puts 'FileUtils.rm_rf(1)'", "print FileUtils.rm_rf(1)"),
    ("ENV.each { |k, v| puts v }", "print <env>?; print <env>?"),
    ("def f\n FileUtils.rm_rf '/'\nend", ""),
];

pub const PHP: &[(&str, &str)] = &[
    ("<?php $d = 'a'; @\\unlink(\"$d/{$d}\" . '.b'); ?> unlink('c');", "delete a/a.b"),
    ("f('a'); function f(string $p, $q = 'b'): void { rename($p, $q); }", "move a b"),
    ("foreach (array('a', 'b') as $p) { if ($p === 'a') continue; else UNLINK($p); }", "delete b"),
    ("$f = 'unl' . 'ink'; $f('a');", "delete a"),
    ("try { x(); } catch (E $e) { `ls`; } // unlink('a');", "shell ls"),
    ("echo 'unlink(1)'; $list->unlink('a'); /* system('a') */", "print unlink(1)"),
];

#[test]
fn perl_is_followed() {
    check(Language::Perl, PERL);
}

#[test]
fn ruby_is_followed() {
    check(Language::Ruby, RUBY);
}

#[test]
fn php_is_followed() {
    check(Language::Php, PHP);
}

#[test]
fn code_is_not_mistaken_for_text_that_runs_to_the_end() {
    let perl = [
        ("my $f\n=lc('A'); unlink $f", "delete a"),
        ("$x = $^é; unlink 'a'", "delete a"),
        ("$x = 1 <<BITS;\nunlink 'a'", "delete a"),
    ];
    check(Language::Perl, &perl);
    let ruby = [
        ("l = []\nl <<Item\nFile.delete 'a'", "delete a"),
        ("__DATA__ = 1\n=begin\nFile.delete 'b'\n=end\nFile.delete 'a'", "delete a"),
    ];
    check(Language::Ruby, &ruby);
    check(Language::Php, &[("$n\n=strlen(__DATA__); unlink('a');", "delete a")]);
}
