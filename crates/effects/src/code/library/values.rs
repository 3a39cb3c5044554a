//! Methods that mean the same in every language that has them. A language's own rows come first.
//! The examples are in Python.

use super::Row;
use crate::code::actions::{
    self, collections, databases, imports, network, patterns, processes, runtime, streams, text,
};

pub const CALLS: &[Row] = rows! {
    "_": "<import>" => imports::import, "from os import remove; remove('a')" => "delete a";
    "_": "<import_all>" => imports::import_all, "from shutil import *; rmtree('a')" => "delete -r a";
    "_": "super" => runtime::parent_class,
        "class A:\n def f(s): print(1)\nclass B(A):\n def f(s): super().f()\nB().f()" => "print 1";

    "<text>": "lower toLowerCase downcase casefold" => text::lower, "print('A'.lower())" => "print a";
    "<text>": "upper toUpperCase upcase" => text::upper, "print('a'.upper())" => "print A";
    "<text>": "strip lstrip rstrip trim trimStart trimEnd chomp" => text::trim,
        "print('/a/'.rstrip('/'))" => "print /a";
    "<text>": "removeprefix removesuffix delete_prefix delete_suffix" => text::remove_affix,
        "print('a.py'.removesuffix('.py'))" => "print a";
    "<text>": "replace replaceAll gsub sub" => text::replace, "print('aba'.replace('a', 'c'))" => "print cbc";
    "<text>": "split rsplit" => text::split, "print('a.b.c'.rsplit('.', 1)[0])" => "print a.b";
    "<text>": "splitlines" => text::split_lines, "print('a\\nb'.splitlines()[1])" => "print b";
    "<text> <list>": "join" => text::join, "print('/'.join(['a', 'b']))" => "print a/b";
    "<text>": "startswith endswith startsWith endsWith start_with? end_with?" => text::has_affix,
        "print('a.py'.endswith(('.c', '.py')))" => "print True";
    "<text>": "encode" => text::bytes, "os.remove('a'.encode())" => "delete a";
    "<text>": "decode read valueOf freeze dup force_encoding" => actions::same,
        "exec(b'print(1)'.decode())" => "print 1";
    "<text>": "json" => text::parse_json, "print(requests.get('u').json())" => "GET u; print <net>?";
    "<text>": "hexdigest digest count find index indexOf isdigit" => actions::word,
        "print(os.environ['TOKEN'].count('a'))" => "print #";
    "<text> <list> <map>": "includes include? has key? has_key? __contains__" => text::contains,
        "print('abc'.__contains__('b'))" => "print True";

    "<list>": "append push add" => collections::push, "a = []; a.append('x'); print(a[0])" => "print x";
    "<list>": "extend update" => collections::extend, "a = []; a.extend(['x']); print(a[0])" => "print x";
    "<list>": "insert unshift" => collections::insert, "a = [1]; a.insert(0, 2); print(a[0])" => "print 2";
    "<list>": "pop shift popleft" => collections::pop, "a = [1, 2]; print(a.pop(), a.pop())" => "print 2 1";
    "<list>": "remove discard delete" => collections::remove, "a = [1, 2]; a.remove(1); print(a[0])" => "print 2";
    "<list>": "copy dup to_a values freeze" => collections::list, "print([1].copy()[0])" => "print 1";
    "<list>": "sort sort_by toSorted uniq compact" => collections::shuffled,
        "a = ['y', 'x']; a.sort(); os.remove(a[0])" => "delete y; delete x";
    "<list>": "index indexOf count" => actions::word, "print([1].index(1))" => "print #";

    "<map> <environment>": "get fetch" => collections::get, "print({}.get('a', 'b'))" => "print b";
    "<map> <environment>": "setdefault" => collections::set_default,
        "d = {}; d.setdefault('a', 'b'); print(d['a'])" => "print b";
    "<map> <environment>": "update merge!" => collections::update,
        "os.environ.update(A='b'); print(os.getenv('A'))" => "print b";
    "<map> <environment>": "pop delete" => collections::take, "print({'a': 'b'}.pop('a'))" => "print b";
    "<map> <environment>": "copy dup merge to_h" => collections::merged,
        "print(os.environ.copy())" => "print <env>?";
    "<map> <environment>": "keys" => collections::keys, "print(list(os.environ.keys()))" => "print ?";
    "<map> <environment>": "values" => collections::values, "print(*{'a': 'b'}.values())" => "print b";
    "<map> <environment>": "items entries to_a" => collections::entries,
        "for k, v in {'a': 'b'}.items(): print(k, v)" => "print a b";

    "<file> <stdin>": "read readline gets text" => streams::read,
        "print(open('a.txt').read())" => "read a.txt; print one two";
    "<file> <stdin>": "readlines lines each_line" => streams::read_lines,
        "print(open('a.txt').readlines()[1])" => "read a.txt; print two";
    "<file> <stdout> <process>": "write writelines print" => streams::write,
        "f = open('n', 'w'); f.write('a'); f.write('b')" => "write n ab";
    "<file> <process>": "close end" => streams::close, "open('a.txt', 'w').close()" => "write a.txt";
    "<file>": "truncate" => streams::truncate, "open('a.txt', 'r+').truncate(0)" => "write a.txt";
    "<file>": "seek flush fileno tell" => actions::same, "open('a.txt').seek(0)" => "";
    "<process>": "read readline text toString" => processes::output,
        "print(os.popen('date').read())" => "shell date; print ?";

    "<request>": "connect connect_ex" => network::aim,
        "s = socket.socket(); s.connect(('host.test', 1)); s.send('a')" => "POST tcp://host.test a";
    "<request>": "send sendall sendto write end puts print" => network::send,
        "socket.socket().sendto('a', ('host.test', 1))" => "POST tcp://host.test a";
    "<request>": "recv read gets getresponse" => network::response,
        "exec(socket.socket().recv(9))" => "admit <net>?";
    "<request>": "request get post put patch delete" => network::request_on,
        "http.client.HTTPSConnection('host.test').request('PUT', '/a', 'b')" => "PUT https://host.test/a b";
    "<partial>": "()" => runtime::call_partial, "functools.partial(os.remove, 'a')()" => "delete a";

    "*": "execute executemany executescript exec_driver_sql execute_batch exec exec_params run raw \
          prepare unsafe $executeRaw $executeRawUnsafe $queryRaw $queryRawUnsafe do" => databases::execute,
        "cursor.execute('DROP TABLE t'); pool.run('drop it'.upper()[5:])" => "sql DROP TABLE t";
    "*": "query all delete" => databases::all_rows, "User.objects.all().delete()" => "DataLoss";
    "<rows>": "delete" => databases::lose_data,
        "session.query(User).filter(x).delete(); session.query(User).delete()" => "DataLoss";
    "*": "drop_all drop_database drop_collection drop_table drop_tables delete_collection flushall \
          flushdb flushAll flushDb dropDatabase dropCollection dropTable dropTableIfExists dropSchema \
          dropAllTables destroy_all delete_all" => databases::lose_data,
        "Base.metadata.drop_all(engine)" => "DataLoss";
    "*": "delete_many deleteMany" => databases::delete_matching,
        "users.delete_many({'id': 1}); users.delete_many({})" => "DataLoss";
    "<documents>": "drop" => databases::lose_data, "pymongo.MongoClient().shop['users'].drop()" => "DataLoss";
    "<cloud>": "*" => databases::cloud_call, "boto3.client('s3').delete_bucket(Bucket='b')" => "Infrastructure";
    "<regex>": "search match fullmatch test exec match?" => patterns::search,
        "print(re.compile(r'\\.(js|map)$').search('a.txt'))" => "print None";
};
