add_executable(window_bench WindowBench.cpp)
target_link_libraries(window_bench PRIVATE stepwell_window)
add_dependencies(window_bench stepwell)

add_executable(fault_bench FaultBench.cpp)
target_link_libraries(fault_bench PRIVATE stepwell_session)
add_dependencies(fault_bench stepwell)
