mod bounds;
mod clients;
mod reading;
