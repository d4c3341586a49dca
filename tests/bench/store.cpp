// SPDX-License-Identifier: MIT
//
// store OPERATIONS KEYS VALUE_BYTES: puts, gets and scans in a RocksDB that lives in memory.

#include <random>
#include <rocksdb/db.h>
#include <rocksdb/env.h>
#include <string>

static bool operate(rocksdb::DB &store, unsigned choice, const std::string &key,
                    const std::string &value) {
  if (choice < 40)
    return store.Put({}, key, value).ok();
  if (choice < 45)
    return store.Delete({}, key).ok();
  if (choice < 95) {
    std::string found;
    rocksdb::Status status = store.Get({}, key, &found);
    return status.ok() || status.IsNotFound();
  }
  std::unique_ptr<rocksdb::Iterator> scan(store.NewIterator({}));
  scan->Seek(key);
  for (int i = 0; i < 10 && scan->Valid(); i++)
    scan->Next();
  return scan->status().ok();
}

int main(int argc, char **argv) {
  if (argc != 4)
    return 2;
  unsigned long operations = std::stoul(argv[1]), keys = std::stoul(argv[2]);
  std::string value(std::stoul(argv[3]), 'v');

  rocksdb::Options options;
  options.create_if_missing = true;
  options.env = rocksdb::NewMemEnv(rocksdb::Env::Default());
  options.write_buffer_size = 1 << 20; // so that it also flushes and compacts
  rocksdb::DB *store;
  if (!rocksdb::DB::Open(options, "/store", &store).ok())
    return 1;

  std::mt19937 random(keys);
  for (unsigned long i = 0; i < operations; i++) {
    std::string key = std::to_string(random() % keys);
    if (!operate(*store, random() % 100, key, value))
      return 1;
  }
  return !store->Close().ok();
}
