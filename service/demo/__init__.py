"""A guided tour on a throwaway service: an order fails, is disputed and replayed, and a forgery is caught."""
