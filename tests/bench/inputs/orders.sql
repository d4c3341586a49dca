-- Fills a table in memory, indexes it, and joins it with itself.
create table orders(id integer primary key, customer text, amount integer, note text);
with recursive numbers(i) as (select 1 union all select i + 1 from numbers where i < 200000)
insert into orders
select i, 'customer' || (i * 48271 % 100003), i * 7919 % 1000, printf('%200d', i) from numbers;
create index by_customer on orders(customer);
select count(*), sum(a.amount * b.amount) from orders a join orders b using (customer);
